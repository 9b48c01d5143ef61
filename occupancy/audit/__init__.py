"""What was served, held against what was measured."""
