from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("observations", "0005_erasing"),
    ]

    operations = [
        migrations.AddField(
            model_name="upkeep",
            name="pruned_until",
            field=models.CharField(blank=True, max_length=32),
        ),
    ]
