"""What rooms are asked for through whole days, beside design airflow. Every report reads it."""
