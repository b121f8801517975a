import { expect, test } from '../support/desktop.ts';
import { createVisualChecker, DISPLAY_CONFIGS } from '../support/visual-checks.ts';
import { createEditingSteps, HEADER_PATCH, scriptModel, createToolCallReply } from '../support/mock-model.ts';
import {
  mockArtifactModel,
  FORM_ARTIFACT,
  PLAN_ARTIFACT,
  PRICES_ARTIFACT,
  SITE_ARTIFACT,
} from '../support/studio.ts';

for (const [colorScheme, width, height] of DISPLAY_CONFIGS) {
  test(`AI Echo and Live Patch pass axe and fit: ${colorScheme}, ${width} px`, async ({
    desktop,
    model,
    page,
  }) => {
    const checkView = await createVisualChecker(page, colorScheme, width, height);
    await expect(desktop.echo.getByText('Change what is on screen')).toBeVisible();
    await checkView('welcome');
    await desktop.echo.getByRole('button', { name: 'Connect a model' }).click();
    await checkView('settings');
    await desktop.echo.getByRole('button', { name: 'Cancel' }).click();

    scriptModel(model, createEditingSteps(HEADER_PATCH));
    await desktop.addModel({ address: `${model.url}/v1` });
    await desktop.sendMessage('Retitle the Dashboard “System status” and add a review button.');
    await expect(desktop.card.getByRole('button', { name: 'Allow', exact: true })).toBeEnabled();
    await checkView('look');
    await desktop.decide('Allow');
    await desktop.decide('Preview');
    await expect(desktop.card.getByRole('button', { name: 'Keep' })).toBeEnabled();
    await checkView('keep');
    await desktop.decide('Keep');
    await desktop.raiseWindow('AI Echo');
    await desktop.waitUntilIdle();
    await desktop.echo.getByRole('button', { name: 'Point and edit' }).click();
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await checkView('edit');
    await expect((await desktop.raiseWindow('Patch History')).getByText('Active')).toBeVisible();
    await checkView('history');
  });

  test(`a conversation passes axe and fits: ${colorScheme}, ${width} px`, async ({
    desktop,
    model,
    page,
  }) => {
    const checkView = await createVisualChecker(page, colorScheme, width, height);
    const content =
      'The plan is ready. To **publish** it, run:\n\n```sh\nexport STAGE="launch" && npm run publish\n```\n\n- Review the budget\n- Pick a date';
    scriptModel(model, [() => createToolCallReply('artifacts_create', PLAN_ARTIFACT), () => ({ content })]);
    await desktop.addModel({ address: `${model.url}/v1` });
    const attachFiles = async () =>
      desktop.echo.getByLabel('Files to attach').setInputFiles([
        {
          name: 'notes from the launch meeting.md',
          mimeType: 'text/markdown',
          buffer: Buffer.from('# Notes'),
        },
        { name: 'sketch.png', mimeType: 'image/png', buffer: await page.screenshot() },
      ]);
    await attachFiles();
    await expect(desktop.echo.getByText('sketch.png')).toBeVisible();
    await desktop.sendMessage('Turn these notes into a launch plan.');
    await desktop.echo.getByRole('button', { name: 'Retry' }).click();
    await expect(desktop.log.getByText('Earlier version')).toBeVisible();
    await desktop.waitUntilIdle();
    await checkView('conversation');
    await desktop.log.getByText('Create an artifact').click();
    await desktop.echo.getByRole('button', { name: 'Private' }).click();
    await attachFiles();
    await desktop.echo.getByRole('button', { name: 'More' }).click();
    await checkView('conversation-private');
    await page.keyboard.press('Escape');
    await desktop.echo.getByTitle('Choose a model').click();
    await checkView('conversation-models');
  });

  test(`the Studio and Files pass axe and fit: ${colorScheme}, ${width} px`, async ({
    desktop,
    model,
    page,
  }) => {
    const checkView = await createVisualChecker(page, colorScheme, width, height);
    const createArtifact = await mockArtifactModel(desktop, model, [
      PLAN_ARTIFACT,
      PRICES_ARTIFACT,
      FORM_ARTIFACT,
      SITE_ARTIFACT,
    ]);
    for (const [artifact, renderedSelector] of [
      [PRICES_ARTIFACT, '[role=cell]'],
      [FORM_ARTIFACT, 'svg rect'],
      [SITE_ARTIFACT, 'iframe'],
    ]) {
      await expect((await createArtifact(artifact)).content.locator(renderedSelector).first()).toBeVisible();
      await checkView(`studio-${artifact.kind}`);
    }
    const studio = await createArtifact(PLAN_ARTIFACT);
    await studio.press('Edit');
    await studio.typeAt('End', 'One more line.\n');
    await checkView('studio-edit');
    await studio.press('Save');
    await studio.expectRevision(2);
    await studio.press('History');
    await expect(studio.window.locator('.cm-changedLine').first()).toHaveText('One more line.');
    await checkView('studio-history');
    await studio.press('Open in Files');
    const files = desktop.window('Files');
    await files.getByRole('button', { name: 'Artifacts', exact: true }).first().click();
    await expect(files.getByRole('listitem')).toHaveCount(4);
    await checkView('files');
    await files.getByRole('button', { name: 'Storage and backup' }).click();
    await expect(files.getByRole('meter')).toBeVisible();
    await checkView('files-storage');
  });
}
