#include <stdio.h>

int cudaSquare(int value);

int main(void)
{
    printf("%d\n", cudaSquare(7));
    return 0;
}
