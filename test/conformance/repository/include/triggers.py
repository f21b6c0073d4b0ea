from airflow.triggers.base import BaseTrigger, TriggerEvent


class Prompt(BaseTrigger):
    def serialize(self):
        return "include.triggers.Prompt", {}

    async def run(self):
        yield TriggerEvent("fired")
