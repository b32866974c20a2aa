#!/usr/bin/env node
import { run } from '../cli/main.ts';
import { runProgram } from '../cli/process.ts';

runProgram(run);
