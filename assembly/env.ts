/** Whatever the caller has set as the engine's callback. The file's name is the name of the imported module. */
export declare function callback(first: i32, second: i32): f64;
