"""What training and the service share: the model, the campus, ventilation and storage."""
