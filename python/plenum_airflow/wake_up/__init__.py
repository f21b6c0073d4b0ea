"""
Wakes the scheduler when there is something to schedule. Airflow's sleeps for a second between passes.

A signal is an empty datagram, because PgBouncer has no LISTEN. One that is lost costs only that second.
"""
