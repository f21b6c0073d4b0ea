"""How `TaskOperator` and its trigger submit, follow and cancel Tasks on Plenum's queue."""
