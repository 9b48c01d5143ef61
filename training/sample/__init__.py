"""The synthetic sample campus. No figure from it says anything about a real one."""
