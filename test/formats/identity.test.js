import { expect, it } from 'vitest';
import { readSample, samplesOf } from './support/samples.js';

// Users' state holds these for good. After a change, their results would be counted again or lose their history.
it('keeps the keys and ids of every format as they were released', () => {
  const identities = Object.entries(samplesOf()).map(([name, files]) => {
    const [run] = readSample(files).runs;
    return `${name}: run ${run.key}, test ${run.tests[0].key}, id ${run.tests[0].id}`;
  });
  expect(identities).toMatchInlineSnapshot(`
    [
      "testpilot: run 20429c5080f56e55c9aad1c687a81796, test b6f2cbc8a20ae9ebae0aa1e1ebc648bf, id tptest_cart",
      "halos: run e94de64f961ccf776aaf07290540f4e7, test 055f2b434eecbdac05d2b8d2e90bdc55, id fast-5min/scn_0000",
      "testrun: run 1ba7a21c8a69444b7740d1377bdddf24, test 211b35f273df6306684c9da45e029590, id 772660ed9923a5d1",
      "junit: run 213499e1c58ecfe3331017c320e7d853, test e6eb5d66fdb20b85acfce56129e7dbfb, id 9baa56e98f2ab9a5",
      "ctrf: run 05bacd1ef46828d97875e67936983086, test e68fa6d8ab1276cb1c7d6cc168a9ad3a, id b1380d6c27dcecd6",
      "playwright: run d8c4575180f7d34079b23d5e19fb9e0d, test 72bf512a1205d1377fc78e7df75c5c25, id a2f0d2d1bb336a75",
      "playwright-trace: run 048edb867f0bbe20cff693489bb0f0f6, test 048edb867f0bbe20cff693489bb0f0f6, id b1380d6c27dcecd6",
      "robot: run 6fc5ae28d65766798baaf331e87a2b7f, test 129020d57362560cc6b1f767be344c91, id ba367072b615aa4e",
      "trx: run 8b0c50fbaf3a049e43bcd3477cd15d76, test e6554d3ccd9f445490830360956c375a, id b930e1811d190025",
      "midscene: run d712eb51d432e92beaeb6ab90a0468ed, test 814bd2b13bc668c628a6833062b92b7a, id b1380d6c27dcecd6",
      "promptfoo: run ccced9228d8ad248f05ccc9d588c1265, test ee5faed6682a19ea0bf417349ef4dfac, id 1cce5bd90bafe607",
      "promptfoo lines: run ccced9228d8ad248f05ccc9d588c1265, test ee5faed6682a19ea0bf417349ef4dfac, id 1cce5bd90bafe607",
      "allure: run 6862a086e383ff10b9fd37e38a443115, test 686e66b4a678199129a012e6bf8d417c, id d31d5cc5513edc26",
      "cucumber: run a627c6b4d779ba3d94801bb97e49166d, test c0df4d6c66c6bbbcc5d3d006bad7ab82, id 173ae4ac1df45e63",
      "cucumber json: run 865c9ae443308ada88f844a663016cc6, test 3415957068a2939522498431941fdc8b, id 173ae4ac1df45e63",
      "inspect: run f555427b64fb78f26db66a551b57a85a, test 1f90d7e5b24fdb8a8252fea8b8e3d362, id 1f6e49a9e9cf38a4",
    ]
  `);
});
