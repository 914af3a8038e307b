"""Running a grid of settings with one loaded model."""
