import type * as Luxon from 'luxon';
import { lazyPackage } from '../../model/index.js';

/** For times that do not give their offset. */
export const luxon = lazyPackage<typeof Luxon>('luxon');
