"""An experiment: its conditions, and its sessions as they unfold. Nothing here does any I/O on a study."""
