"""Pictures: reading users' files, sets of them, and shapes and arrays that are made up."""
