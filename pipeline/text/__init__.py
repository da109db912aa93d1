"""From raw text to tokens and their features; shared by reviews and threads."""
