"""A first DAG. It has no schedule, so it runs only when it is triggered."""

from airflow.sdk import dag, task


def greeting(name: str) -> str:
    return f"Hello, {name}!"


@dag(schedule=None, doc_md=__doc__)
def hello() -> None:
    @task
    def choose_name() -> str:
        return "world"

    @task
    def greet(name: str) -> None:
        print(greeting(name))

    greet(choose_name())


hello()
