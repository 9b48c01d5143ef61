"""What is worked out for people to read: savings, a trial, the audit and a model's report."""
