/** The host's own reading of the number written from `start` up to `end`. */
export declare function exactNumber(start: usize, end: usize): f64;
