"""What Plenum changes in Airflow's scheduler, under either executor."""
