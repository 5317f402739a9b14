export class Records {}
