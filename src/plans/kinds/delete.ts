import { isRecord } from '../../kube/json.ts';
import { objectProblems, targetsOf } from '../objects/target.ts';
import { running, succeeded } from '../step-result.ts';
import { resourcesOf, type NamedResource, type PlanTaskKind, type TaskDefinition } from '../task-kind.ts';

/** Only what names an object is filled in, so that deleting it needs no pipe that the rest of it uses. */
function identitiesOf(task: TaskDefinition): NamedResource[] {
  return resourcesOf(task).map(({ value: { apiVersion, kind, metadata }, ...resource }) => {
    const { name, namespace } = isRecord(metadata) ? metadata : {};
    return { ...resource, value: { apiVersion, kind, metadata: { name, namespace } } };
  });
}

/** Deletes objects, and waits until they are gone. */
export const deletion: PlanTaskKind<object> = {
  blockOf: (task) => task.delete,

  outline: (task) => ({ templates: identitiesOf(task), problems: objectProblems(task) }),

  async advance(step) {
    const { account, record } = step;
    if (!record.waitingFor) {
      for (const { resource, live } of await targetsOf(step, identitiesOf(step))) {
        if (resource && live) await account.delete(resource, live.metadata);
      }
    }
    // One that is there but not being deleted has been made anew by someone else.
    const terminating = (await targetsOf(step, identitiesOf(step))).filter(
      ({ live }) => live?.metadata.deletionTimestamp,
    );
    const [first] = terminating;
    if (!first) return succeeded('Gone', 'Its resources are gone.');
    const finalizers = first.live?.metadata.finalizers?.join(', ');
    return running(
      'Terminating',
      `${first.title} is still being deleted.${finalizers ? ` It has the finalizers ${finalizers}.` : ''}`,
      { waitingFor: terminating.map(({ name }) => name) },
    );
  },
};
