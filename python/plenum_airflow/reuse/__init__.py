"""Pods that are kept for many tasks. A scheduler claims one from the warm pool, and gives it tasks until it retires."""
