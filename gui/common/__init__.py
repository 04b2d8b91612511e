"""What the tabs share: widgets, forms, the theme and the open study."""
