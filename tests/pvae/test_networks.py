from dataclasses import replace
from itertools import islice, product

import pytest
import torch

from pvae.architectures import architecture_of
from pvae.measures import nrmse
from pvae.paired import Actions
from pvae.published import PublishedPaired
from pvae.recipes import FAST, PAPER
from pvae.recurrent import Decoder
from pvae.vision import Vision


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_single_steps_match_the_whole_lstm():
    decoder = Decoder(inputs=3, hidden=8, layers=2, latent=4, outputs=5)
    inputs = torch.randn(2, 6, 3)
    state = decoder.start(torch.randn(2, 4))
    whole = decoder.run(inputs, state)
    for step in range(6):
        output, state = decoder.step(inputs[:, step], state)
        torch.testing.assert_close(output, whole[:, step])


@pytest.mark.parametrize("recipe", [FAST, PAPER])
def test_beam_search_finds_the_likeliest_sentence(recipe):
    decoder = architecture_of(recipe).language_decoder_type(3, 4, recipe)
    endings = torch.tensor(
        [w for w in product(range(3), repeat=3) if 0 not in w or not any(w[w.index(0) :])]
    )
    tokens = torch.column_stack([torch.zeros(len(endings), dtype=torch.long), endings])
    counted = torch.arange(3) <= (endings != 0).sum(1, keepdim=True)
    for latent in 30 * torch.randn(10, 1, 4):
        scores = decoder(latent.expand(len(tokens), -1), tokens).log_softmax(2)
        best = (scores.gather(2, endings[..., None])[..., 0] * counted).sum(1).argmax()
        assert decoder.likeliest(latent, 3)[0].tolist() == endings[best].tolist()


def test_the_published_cae_has_three_networks_that_each_see_one_channel():
    vision = Vision(PAPER.vision, separated=True)
    images = torch.randint(255, (2, 3, 120, 160), dtype=torch.uint8)
    changed = images.clone()
    changed[:, 1] = 0
    differs = (vision(images) != vision(changed)).any(0)
    assert (
        len(vision.networks) == 3 and differs.tolist() == [False] * 10 + [True] * 10 + [False] * 10
    )
    assert vision.logits(vision(images)).shape == images.shape
    assert Vision(PAPER.vision, separated=False)(images).shape == (2, 10)


def random_actions():
    return Actions(
        torch.rand(3, 8, 2), torch.rand(3, 8, 4), torch.rand(3, 8, 2), torch.tensor([8, 4, 8])
    )


@pytest.mark.parametrize("variational", [True, False])
def test_the_published_losses_do_not_depend_on_padding(variational):
    model = PublishedPaired(PAPER, words=4, joints=2, features=4, variational=variational)
    actions = random_actions()
    tokens = torch.tensor([[0, 1, 2, 0], [0, 3, 0, 0], [0, 2, 1, 0]])
    before = model.losses(tokens, actions, torch.Generator())
    for padded in (actions.joints, actions.features, actions.commands):
        padded[1, 4:] = 9
    torch.testing.assert_close(model.losses(tokens, actions, torch.Generator()), before)
    assert ("kl" in before) == variational


@pytest.mark.parametrize(("recipe", "looks"), [(FAST, 1), (PAPER, 12)])
def test_live_commands_are_the_plan_while_nothing_moves(recipe, looks):
    model = architecture_of(recipe)(recipe, words=4, joints=2, features=4, variational=True)
    latent, pose, features, looked = torch.randn(1, 50), torch.rand(1, 2), torch.rand(1, 4), []

    def look():
        looked.append(features)
        return features

    commands = torch.stack(list(islice(model.perform(latent, pose, look, 10), 12)), 1)
    torch.testing.assert_close(commands[:, :10], model.plan(latent, pose, features, 10))
    assert commands.shape == (1, 12, 2) and len(looked) == looks


def test_nrmse_is_a_share_of_the_range_without_padding():
    actions = replace(random_actions(), commands=torch.zeros(3, 8, 2))
    predicted = torch.tensor([0.2, 0.4]).repeat(3, 8, 1)
    predicted[1, 3:] = 50
    assert nrmse(predicted, actions, torch.tensor([2.0, 4.0])) == pytest.approx(0.1)
