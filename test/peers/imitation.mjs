// A DSH plugin that forces one change of a newer release on 0.1.0-rc.8. Its row's `config.change` says which.
export const name = 'imitation';

const CHANGES = {
  noSettingsGet(context) {
    context.inject(['settings'], ({ settings }) => void (settings.get = undefined));
  },

  fixedTools(context) {
    const listener = async (draft, _target, next) => {
      const { tools } = draft;
      delete draft.tools;
      return { ...(await next()), tools };
    };
    context.on('system-prompt/assemble', listener, { prepend: true });
  },

  fixedEffort(context) {
    const listener = async ({ agent }, next) => {
      const request = await next();
      const isOurs = agent.id.startsWith('test-');
      if (isOurs && request.reasoningEffort !== agent.options.reasoningEffort) {
        throw new Error('The effort was changed after the step was prepared.');
      }
      return request;
    };
    context.on('agent/request', listener, { prepend: true });
  },

  /** No release does this. It stands for a change that nobody has foreseen. */
  otherSections(context) {
    const listener = async (draft, _target, next) => {
      const { sections } = draft;
      delete draft.sections;
      return { ...(await next()), sections };
    };
    context.on('system-prompt/assemble', listener, { prepend: true });
  },

  brokenTurns(context) {
    context.on('system-prompt/assemble', () => Promise.reject(new Error('No prompt today.')));
  },
};

export function apply(context, { change }) {
  CHANGES[change](context);
}
