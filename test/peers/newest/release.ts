// Imported before a suite of the other folders, this makes that suite run on the newest DSH.
import { ScriptedDsh } from '../../support/dsh';

ScriptedDsh.release = 'newest';
