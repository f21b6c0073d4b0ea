import { conformOn } from './conform.ts';

conformOn({ version: '3.3.2', executor: 'kubernetes', reuse: true });
