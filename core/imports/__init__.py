"""What comes into a study from elsewhere: other labs' data, and their experiments."""
