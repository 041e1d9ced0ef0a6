"""What every kind of result is made of: estimates, reports, plots and notes of who played."""
