import { firstFew, joinTexts, phrase } from '../../../platform/phrase';
import { step } from '../../../platform/remedy';
import { settingStep } from '../../model/steps';
import type { Facts } from '../facts';
import { type Gate, isMergedHere } from '../gate';
import { branchOrDetached } from '../objections';

const READY = phrase('Your checkout is ready');

/** The gates for any move of the base. They pass by a survey, which has no commit, and a mission that the forge merges. */
export const CHECKOUT_GATES = {
  'base-wrong-branch': {
    meaning: 'The main checkout is not on the base branch, and `merge.requireCheckout` is on.',
    title: phrase('Your checkout is not on the base'),
    passed: READY,
    guards: ['merge'],
    applies: isMergedHere,
    showsDetail: true,
    evidence: 'checkout',
    judge({ base, checkout: { path, branch, isOnBase, baseIsAt = path }, config }) {
      const actual = branchOrDetached(branch);
      return (
        config['merge.requireCheckout'] &&
        !isOnBase && {
          detail:
            baseIsAt === path
              ? phrase('{0} is on {1}, not on {2}.', path, actual, base)
              : phrase(
                  '{0} is on {1}, not on {2}, which is checked out in {3}.',
                  path,
                  actual,
                  base,
                  baseIsAt,
                ),
          remedy: [
            step(phrase('Switch {0} to {1} when you are ready.', path, base)),
            settingStep(
              phrase('To stay where you are, let missions land wherever you stand.'),
              'merge.requireCheckout',
              false,
            ),
          ],
        }
      );
    },
  },
  'base-dirty': {
    meaning: 'Where the base is checked out, the merge would overwrite a file, or git is mid-operation.',
    title: phrase('Your checkout has changes in the way'),
    passed: READY,
    guards: ['merge'],
    applies: isMergedHere,
    showsDetail: true,
    evidence: 'checkout',
    judge({ checkout: { path, baseIsAt = path, underWay, inTheWay } }) {
      const troubles = [
        underWay !== undefined && phrase('a {0} is under way', underWay),
        inTheWay.length > 0 && phrase('would be overwritten: {0}', firstFew(inTheWay)),
      ].filter((trouble) => trouble !== false);
      return (
        troubles.length > 0 && {
          detail: phrase('In {0}, {1}.', baseIsAt, joinTexts(troubles, '; ')),
          remedy: [
            underWay
              ? step(phrase('Finish or abort your {0}.', underWay))
              : step('Commit these files, or unstage and move them.'),
          ],
          files: [...inTheWay],
        }
      );
    },
  },
} satisfies Record<string, Gate<Pick<Facts, 'base' | 'checkout' | 'config'>>>;
