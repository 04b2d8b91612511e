"""What passes between the apparatus and a subject."""
