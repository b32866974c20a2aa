/** A user's kernel function on two row numbers. The file's name is the name of the imported module. */
export declare function callback(row: i32, point: i32): f64;
