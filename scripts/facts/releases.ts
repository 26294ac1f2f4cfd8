export interface Release {
  /** A tag or a commit of provider-upjet-aws. */
  readonly ref: string;
  /**
   * The version of conda-forge's terraform-provider-aws whose schema says how the release treats each field. It should
   * be the one that the release's Makefile names. Without it, only the release's CRDs are read.
   */
  readonly terraform?: string;
}

/** The releases that the records are made from, oldest first. */
export const RELEASES: readonly Release[] = [
  { ref: 'v0.31.0' },
  { ref: 'v0.32.0' },
  { ref: 'v1.1.0' },
  { ref: 'v1.23.0', terraform: '5.82.2' },
  { ref: 'v2.0.0' },
  { ref: 'v2.6.0', terraform: '6.34.0' },
  // The main branch of 5 August 2026, on its way to v2.7. It has Terraform's 6.55.0, and 6.46.0 was the nearest at hand.
  { ref: '75a4c57162d00616f8fb480f9153df5fa55b5a26', terraform: '6.46.0' },
];
