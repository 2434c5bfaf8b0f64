#!/usr/bin/env node
// This is dist/cli.js. It is a file of its own because Node caches only the code that loads after the call below.
import Module from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';

const CACHE_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'Library/Caches',
  win32: 'AppData/Local',
};
const caches = process.env.XDG_CACHE_HOME || join(homedir(), CACHE_FOLDERS[process.platform] ?? '.cache');

// Node has this from 22.1 on. Its default is the temp folder, where a sandboxed agent could plant code.
(Module as { enableCompileCache?: (folder: string) => void }).enableCompileCache?.(
  join(caches, 'tower-scout'),
);

void import('./main');
