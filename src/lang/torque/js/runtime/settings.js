// What the build was told.

export const settings = { seed: 0, untilMs: 0, parentChain: false };
