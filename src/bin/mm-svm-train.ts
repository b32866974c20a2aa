#!/usr/bin/env node
import { run } from '../cli/libsvm/svm-train.ts';
import { runProgram } from '../cli/process.ts';

runProgram(run);
