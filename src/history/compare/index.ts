export { compareSides } from './compare.js';
export * from './comparison.js';
export { type Dimension, DIMENSIONS, readSide, type Side, valuesIn } from './side.js';
