import { conformOn } from './conform.ts';

conformOn({ version: '3.1.8', executor: 'kubernetes', reuse: true });
