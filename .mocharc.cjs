module.exports = { require: ['./test/support/loader.cjs'], extension: ['test.ts'], timeout: 120_000 };
