"""LDAP and OpenID Connect logins for Airflow's FAB auth manager."""
