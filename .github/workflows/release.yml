# Publishes the archive, an image for each of the Dockerfile's services, and the chart, when a tag such as v0.1.0 is pushed.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run: {shell: bash}

env:
  REGISTRY: ghcr.io

jobs:
  archive:
    runs-on: ubuntu-24.04
    outputs:
      version: ${{ steps.names.outputs.version }}
      repository: ${{ steps.names.outputs.repository }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: 25}
      - name: Hold the tag to the program's version and the chart's
        id: names
        run: |
          version=${GITHUB_REF_NAME#v}
          test "$(./segue --version)" = "segue $version"
          test "$(yq '.version + " " + .appVersion' helm/segue/Chart.yaml)" = "$version $version"
          echo "version=$version" >>"$GITHUB_OUTPUT"
          echo "repository=$REGISTRY/${GITHUB_REPOSITORY,,}" >>"$GITHUB_OUTPUT"
      - run: ./check quick
      - name: Pack it
        run: |
          archive=$(scripts/archive.sh)
          mkdir dist
          mv "$archive" "dist/$(basename "$archive" .tar.gz)-linux-x86_64.tar.gz"
      - uses: actions/upload-artifact@v4
        with: {name: archive, path: dist}

  images:
    needs: archive
    runs-on: ubuntu-24.04
    permissions: {contents: read, packages: write}
    strategy:
      matrix:
        target: [gateway, transcriber, vision, thinker, talker, transcriber-cuda, vision-cuda, thinker-cuda, talker-cuda]
    steps:
      - uses: actions/checkout@v4
      - name: Make room for CUDA's images
        if: endsWith(matrix.target, '-cuda')
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ${{ env.REGISTRY }}
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: docker/build-push-action@v6
        with:
          context: .
          target: ${{ matrix.target }}
          tags: ${{ needs.archive.outputs.repository }}/${{ matrix.target }}:${{ needs.archive.outputs.version }}
          labels: org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
          push: true

  # Last, so that no chart names an image that is not there.
  publish:
    needs: [archive, images]
    runs-on: ubuntu-24.04
    permissions: {contents: write, packages: write}
    env:
      GH_TOKEN: ${{ github.token }}
      REPOSITORY: ${{ needs.archive.outputs.repository }}
    steps:
      - uses: actions/checkout@v4
      - uses: azure/setup-helm@v4
      - uses: actions/download-artifact@v4
        with: {name: archive, path: dist}
      - name: Push the chart
        run: |
          sed --in-place "s|^  registry: segue$|  registry: $REPOSITORY|" helm/segue/values.yaml
          helm package helm/segue --destination dist
          helm registry login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          helm push dist/segue-*.tgz "oci://$REPOSITORY/charts"
      - name: Make the release
        working-directory: dist
        run: |
          sha256sum segue-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md." ./*
