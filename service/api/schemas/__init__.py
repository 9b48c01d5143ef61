"""What requests and responses hold. Each field's description is shown in /docs."""
