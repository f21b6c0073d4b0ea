"""The pods that a DAG launches with the provider's KubernetesPodOperator."""
