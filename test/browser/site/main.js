import * as maxmargin from 'maxmargin';
import { loadModel } from 'maxmargin/predict';

globalThis.mm = { ...maxmargin, loadModel, loadReports: () => import('maxmargin/report') };
