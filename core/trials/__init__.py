"""What a trial is: its content, its response format, what follows a response, and its measures."""
