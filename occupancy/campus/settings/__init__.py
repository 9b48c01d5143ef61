"""What campus.toml may say, and what each setting means when it is left out."""
