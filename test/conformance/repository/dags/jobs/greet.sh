echo MARK {{ params.greeting }} from {{ task.task_id }}
