import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

export default defineConfig({
  root: fileURLToPath(new URL('.', import.meta.url)),
  // Relative, so that the page also works below a proxy's path.
  base: './',
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    modulePreload: false,
    // The daemon finds the page's files when it starts, so names that stay the same let it serve a rebuild.
    rolldownOptions: {
      output: { entryFileNames: 'page.js', chunkFileNames: 'page-[name].js', assetFileNames: 'page[extname]' },
    },
  },
});
