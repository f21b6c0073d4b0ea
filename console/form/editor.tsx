import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { toYaml } from '../../src/yaml/write.ts';
import type { ClusterDraft, FormSetup, Spec } from '../../src/server/console/protocol.ts';
import { fieldName, type Violation } from '../../src/validation/finding.ts';
import { goTo, linkTo } from '../shell/route.ts';
import { Copy } from '../ui/buttons.tsx';
import { counted } from '../ui/format.ts';
import { Panel } from '../ui/layout.tsx';
import { Notice } from '../ui/notice.tsx';
import { Refused } from '../ui/states.tsx';
import { announce } from '../ui/toasts.tsx';
import { YamlView } from '../ui/yaml-view.tsx';
import { Form, idOf, type FieldProps } from './context.ts';
import { useDraft } from './draft.ts';
import { Field, memberOf, Members } from './field.tsx';
import { Fold } from './fold.tsx';
import { sectionsFor } from './layout.ts';
import { isDefault, withoutDefaults } from './schema.ts';
import { useValidation, type Validation } from './validation.ts';

interface Props {
  namespace: string;
  setup: FormSetup;
  /** Read only once. Later changes to the cluster are merged when the form is saved. */
  initial: ClusterDraft;
}

const nameSchema = {
  type: 'string',
  description: 'Lower-case letters, digits and dashes. It is part of the address.',
};

export function Editor({ namespace, setup: { apiVersion, kind, schema, versions }, initial }: Props): VNode {
  const { draft, setDraft, discard } = useDraft(namespace, initial);
  const [progress, setProgress] = useState<'typing' | 'saving' | 'refused'>('typing');
  const { name, spec, base } = draft;
  const validation = useValidation(namespace, draft);

  const violations = validation.value?.violations ?? [];
  // Don't flag a required field until the user has tried to save.
  const flagged = violations.filter(({ message }) => progress !== 'typing' || message !== 'is required');
  const root: FieldProps = {
    label: 'Spec',
    schema,
    path: ['spec'],
    value: spec,
    stored: base?.spec,
    onChange: (changed) => setDraft({ ...draft, spec: changed as Spec }),
  };
  const yaml = toYaml({
    apiVersion,
    kind,
    metadata: { name, namespace },
    spec: withoutDefaults(spec, schema),
  });

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (progress === 'saving') return;
    setProgress('saving');
    if (!(await validation.save())) return setProgress('refused');
    discard();
    announce(base ? `Saved ${name}` : `Created ${name}`);
    goTo(namespace, 'clusters', name);
  }

  const nameField = (
    <Field
      label="Name"
      schema={nameSchema}
      path={['metadata', 'name']}
      value={name}
      required={!base}
      locked={base !== undefined}
      onChange={(typed = '') => setDraft({ ...draft, name: typed as string })}
    />
  );
  return (
    <Form.Provider value={{ violations: flagged, suggestions: { 'spec.version': versions } }}>
      <form class="columns editor" onSubmit={(event) => void submit(event)}>
        <div class="stack">
          {sectionsFor(Object.keys(schema.properties ?? {})).map(({ title, summary, fields }, index) => {
            const members = fields.map((field) => memberOf(root, field));
            // A section can already be collapsed, so a group that is always present is shown without its own toggle.
            const content = members.map((member) =>
              member.schema.properties && member.schema.default ? (
                <Members key={member.label} {...member} />
              ) : (
                <Field key={member.label} {...member} />
              ),
            );
            return summary ? (
              <Fold
                key={title}
                class="panel"
                summary={
                  <>
                    {title}
                    <small>{summary}</small>
                  </>
                }
                paths={members.map(({ path }) => path)}
                startsOpen={members.some((member) => !isDefault(member.value, member.schema))}
              >
                {content}
              </Fold>
            ) : (
              <Panel key={title} title={title}>
                <div class="fields">
                  {index === 0 && nameField}
                  {content}
                </div>
              </Panel>
            );
          })}
        </div>
        <div class="stack pinned">
          <Panel
            title="Manifest"
            aside={
              <Copy text={yaml} what="the YAML">
                Copy
              </Copy>
            }
          >
            <YamlView label="YAML">{yaml}</YamlView>
          </Panel>
          <SaveSummary validation={validation} blamed={flagged.length > 0} />
          <div class="actions">
            <a class="button" href={linkTo(namespace, 'clusters', base && name)} onClick={discard}>
              Cancel
            </a>
            <button class="button primary" aria-busy={progress === 'saving'}>
              {base ? 'Save changes' : 'Create the cluster'}
            </button>
          </div>
        </div>
      </form>
    </Form.Provider>
  );
}

function SaveSummary({
  validation: { value, problem, stale },
  blamed,
}: {
  validation: Validation;
  blamed: boolean;
}): VNode {
  if (problem) {
    return <Refused refusal={problem} />;
  }
  const violations = value?.violations ?? [];
  if (violations.length === 0) {
    return (
      <Notice tone={stale ? 'busy' : 'good'} title={stale ? 'Checking' : 'Kubernetes would accept this'}>
        {stale
          ? 'Against the schema, then in a dry run.'
          : 'It passed the schema and a dry run with your rights.'}
      </Notice>
    );
  }
  return (
    <Notice
      tone={blamed ? 'bad' : 'quiet'}
      title={`${counted(violations.length, 'thing')} to ${blamed ? 'correct' : 'fill in'}`}
      more={<ul class="violations">{violations.map(violationItem)}</ul>}
    >
      {''}
    </Notice>
  );
}

function violationItem({ path, message }: Violation): VNode {
  const control = () =>
    document.querySelector<HTMLElement>(
      `:is(input, select, textarea, button)[id^="${CSS.escape(idOf(path))}"]`,
    );
  return (
    <li>
      <button type="button" class="mono" onClick={() => control()?.focus()}>
        {fieldName(path)}
      </button>{' '}
      {message}
    </li>
  );
}
