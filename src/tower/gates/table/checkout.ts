import { firstFew, joinTexts, phrase } from '../../../platform/phrase';
import { step } from '../../../platform/remedy';
import type { GitFacts } from '../facts';
import { type Gate, isBuild } from '../gate';
import { branchOrDetached } from '../objections';

const READY = phrase('Your checkout is ready');

/** The gates for any write to the user's checkout. A survey is closed without a commit, so they pass it by. */
export const CHECKOUT_GATES = {
  'base-wrong-branch': {
    meaning: 'The main checkout is not on the base branch.',
    title: phrase('Your checkout is not on the base'),
    passed: READY,
    guards: ['merge'],
    applies: isBuild,
    showsDetail: true,
    evidence: 'checkout',
    judge({ base, checkout: { path, branch, baseIsAt } }) {
      const actual = branchOrDetached(branch);
      return (
        branch !== base && {
          detail: baseIsAt
            ? phrase('{0} is on {1}, not on {2}, which is checked out in {3}.', path, actual, base, baseIsAt)
            : phrase('{0} is on {1}, not on {2}.', path, actual, base),
          remedy: [step(phrase('Switch {0} to {1} when you are ready.', path, base))],
        }
      );
    },
  },
  'base-dirty': {
    meaning:
      'The merge would overwrite a file in the checkout, something is staged, or git is mid-operation.',
    title: phrase('Your checkout has changes in the way'),
    passed: READY,
    guards: ['merge'],
    applies: isBuild,
    showsDetail: true,
    evidence: 'checkout',
    judge({ checkout: { path, underWay, staged, inTheWay } }) {
      const troubles = [
        underWay !== undefined && phrase('a {0} is under way', underWay),
        staged.length > 0 && phrase('staged: {0}', firstFew(staged)),
        inTheWay.length > 0 && phrase('would be overwritten: {0}', firstFew(inTheWay)),
      ].filter((trouble) => trouble !== false);
      return (
        troubles.length > 0 && {
          detail: phrase('In {0}, {1}.', path, joinTexts(troubles, '; ')),
          remedy: [
            underWay
              ? step(phrase('Finish or abort your {0}.', underWay))
              : step('Commit these files, or unstage and move them.'),
          ],
          files: [...new Set([...staged, ...inTheWay])],
        }
      );
    },
  },
} satisfies Record<string, Gate<Pick<GitFacts, 'base' | 'checkout'>>>;
