"""What Roomcast would save in energy, money and carbon, from an hourly heat balance."""
