export * from '@decant/testkit';
