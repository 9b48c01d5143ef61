"""The audit, which compares what was served with what was measured."""
