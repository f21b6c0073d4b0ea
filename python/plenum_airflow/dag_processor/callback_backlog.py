"""The callbacks that wait for the DAG processor. Each stays in the database until it starts, so a kill loses none."""

from pathlib import Path

from airflow.callbacks.callback_requests import CallbackRequest
from airflow.dag_processing.manager import DagFileInfo
from airflow.models.db_callback_request import DbCallbackRequest as Row
from airflow.utils.session import create_session
from sqlalchemy import select


class Backlog:
    def __init__(self) -> None:
        # By row, so that a long backlog of one file isn't read again in every loop.
        self._files: dict[object, DagFileInfo] = {}

    def take(self, count: int, *, bundles: set[str], busy: set[DagFileInfo]) -> list[CallbackRequest]:
        """Removes up to `count`: the next one of each file that isn't busy."""
        if count <= 0:
            return []
        taken: dict[DagFileInfo, CallbackRequest] = {}

        def must_wait(file: DagFileInfo) -> bool:
            return file in busy or file in taken or file.bundle_name not in bundles

        with create_session() as session:
            ids = session.scalars(select(Row.id).order_by(Row.priority_weight.desc(), Row.created_at)).all()
            self._files = {row_id: self._files[row_id] for row_id in ids if row_id in self._files}
            for row_id in ids:
                if row_id in self._files and must_wait(self._files[row_id]):
                    continue
                row = session.get(Row, row_id, with_for_update={"skip_locked": True})
                # Another DAG processor has it.
                if row is None:
                    continue
                request = row.get_callback_request()
                file = self._files[row_id] = _file_of(request)
                if must_wait(file):
                    continue
                session.delete(row)
                taken[file] = request
                if len(taken) == count:
                    break
        return list(taken.values())


def _file_of(request: CallbackRequest) -> DagFileInfo:
    return DagFileInfo(
        rel_path=Path(request.filepath), bundle_name=request.bundle_name, bundle_version=request.bundle_version
    )
