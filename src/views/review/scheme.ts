/** Of the URIs that name a side of a diff. */
export const SCHEME = 'tower-review';
